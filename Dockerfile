# The image has PyTorch's CPU build. For the CUDA build, which is pip's default: --build-arg TORCH_INDEX=
FROM python:3.11-slim AS build
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/marketdim/bin:$PATH PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/marketdim
WORKDIR /source
# torch is most of the image, so it has a layer that a change of the code leaves alone.
COPY constraints.txt .
RUN pip install --constraint constraints.txt --no-deps ${TORCH_INDEX:+--index-url $TORCH_INDEX} torch \
    && pip install --constraint constraints.txt torch
COPY . .
RUN pip install --constraint constraints.txt ".[cluster]"

FROM python:3.11-slim
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home marketdim \
    && install --directory --owner marketdim --mode 700 /secrets/postgres /secrets/settings /secrets/tls
COPY --from=build /opt/marketdim /opt/marketdim
ENV PATH=/opt/marketdim/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/marketdim
EXPOSE 8000
CMD ["marketdim", "serve", "--host", "0.0.0.0"]
