# docs/deployment.md explains this file. Secrets and certificates are generated on the first start.
name: marketdim

x-service: &service
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m
  start_interval: 2s

x-tls: &tls
  MARKETDIM_TLS_CA: /secrets/tls/ca.pem
  MARKETDIM_TLS_CERT: /secrets/tls/cert.pem
  MARKETDIM_TLS_KEY: /secrets/tls/key.pem

x-settings: &settings
  MARKETDIM_SECRETS_DIR: /secrets/settings
  MARKETDIM_START: ${MARKETDIM_START:-}
  MARKETDIM_UPDATE_AT: ${MARKETDIM_UPDATE_AT:-}

x-worker: &worker
  <<: *service
  command: [marketdim, worker, "tls://dask:8786"]
  volumes: ["tls:/secrets/tls:ro"]
  networks: [cluster]
  depends_on:
    dask: {condition: service_healthy}
  healthcheck:
    <<: *check
    test: [CMD, python, -m, app.deployment.worker_health, "tls://dask:8786"]

services:
  secrets:
    <<: *service
    command: [python, -m, app.deployment.first_start, /secrets, --database, "postgres:5432"]
    restart: "no"
    network_mode: none
    volumes: ["password:/secrets/postgres", "settings:/secrets/settings", "tls:/secrets/tls"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: marketdim
      POSTGRES_PASSWORD_FILE: /secrets/postgres/password
    volumes: ["database:/var/lib/postgresql/data", "password:/secrets/postgres:ro"]
    networks: [database]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, marketdim]

  api:
    <<: *service
    command: [marketdim, serve, --no-scheduler, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      MARKETDIM_CORS_ORIGINS: ${MARKETDIM_CORS_ORIGINS:-}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["settings:/secrets/settings:ro"]
    networks: [default, database]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]

  scheduler:
    <<: *service
    command: [marketdim, scheduler]
    environment:
      <<: [*settings, *tls]
      MARKETDIM_CLUSTER: tls://dask:8786
      MARKETDIM_MEMBERS_URL: ${MARKETDIM_MEMBERS_URL:-}
      MARKETDIM_NOTIFY: ${MARKETDIM_NOTIFY:-}
      MARKETDIM_WEBHOOK_URL: ${MARKETDIM_WEBHOOK_URL:-}
      MARKETDIM_YAHOO_RATE: ${MARKETDIM_YAHOO_RATE:-}
    volumes: ["settings:/secrets/settings:ro", "tls:/secrets/tls:ro"]
    networks: [default, database, cluster]
    depends_on:
      postgres: {condition: service_healthy}
      dask: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, marketdim, universe, list]

  dask:
    <<: *service
    command: >-
      dask scheduler --protocol tls --host dask --port 8786
      --tls-ca-file /secrets/tls/ca.pem --tls-cert /secrets/tls/cert.pem --tls-key /secrets/tls/key.pem
      --no-dashboard --dashboard-address 127.0.0.1:8787
    volumes: ["tls:/secrets/tls:ro"]
    networks: [cluster]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *worker
    environment:
      <<: *tls
      MARKETDIM_DEVICE: cpu
      MARKETDIM_WORKERS: ${MARKETDIM_WORKERS:-}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args: {TORCH: cuda}
    environment:
      <<: *tls
      MARKETDIM_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

networks:
  database: {internal: true}
  cluster: {internal: true}

volumes:
  database:
  password:
  settings:
  tls:
