# The image has PyTorch's CPU build, from conda-forge. For the CUDA build, which is pip's: --build-arg TORCH=cuda
FROM mambaorg/micromamba:2 AS build
ARG TORCH=cpu
USER root
ENV PATH=/opt/marketdim/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
# torch is most of the image, so it has a layer that a change of the code leaves alone.
COPY constraints.txt .
RUN cpu_build=$([ "$TORCH" = cuda ] || sed -n 's/^torch==/pytorch-cpu==/p' constraints.txt) \
    && micromamba create --yes --always-copy --prefix /opt/marketdim --channel conda-forge python=3.11 pip $cpu_build \
    && pip install --constraint constraints.txt torch
COPY . .
RUN pip install --constraint constraints.txt ".[cluster]"

FROM debian:stable-slim
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home marketdim \
    && install --directory --owner marketdim --mode 700 /secrets/postgres /secrets/settings /secrets/tls
COPY --from=build /opt/marketdim /opt/marketdim
ENV PATH=/opt/marketdim/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/marketdim
EXPOSE 8000
CMD ["marketdim", "serve", "--host", "0.0.0.0"]
