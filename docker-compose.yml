# Settings come from .env; see docs/operating.md. No flag is set here, so the console rules them all.
name: countersign

x-settings: &settings
  DATABASE_URL: postgres://countersign:${POSTGRES_PASSWORD:?make one with openssl rand -hex 16}@postgres/countersign
  MCP_RESOURCE_URL: ${MCP_RESOURCE_URL:?the URL that clients use, such as https://trade.example/mcp}
  # A name with no value is passed on only if .env has it.
  MCP_ISSUER_URL:
  WEB_APP_URL:
  # Docker hands on the host's proxy from a private address. Nobody else can connect while the port stays on 127.0.0.1.
  TRUSTED_PROXIES: ${TRUSTED_PROXIES:-private}
  HTTP_PATIENCE_SECONDS:
  MAX_ACTION_USD:
  MAX_QUEUED_RUNS:
  WALLETCONNECT_PROJECT_ID:
  PRIVY_APP_ID:
  PRIVY_APP_SECRET:
  PRIVY_SIGNER_ID:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  # Not published: only this project's own network reaches it.
  METRICS_ADDRESS: 0.0.0.0:9464
  ROBINHOOD_RPC_URL:
  ROBINHOOD_SEND_RPC_URL:
  ROBINHOOD_INDEX_START_BLOCK:
  ROBINHOOD_BLOCKSCOUT_URL:
  ROBINHOOD_HOUSE_TOKEN:
  ROBINHOOD_HOUSE_COLLECTION:
  OPENSEA_API_KEY:
  OPENSEA_READS_PER_HOUR:
  IPFS_GATEWAY_URL:
  MCP_APP_DOMAIN:
  ACROSS_API_KEY:
  ACROSS_INTEGRATOR_ID:
  X_BEARER_TOKEN:
  X_BOT_USER_ID:
  X_CLIENT_ID:
  X_CLIENT_SECRET:
  X_POLL_SECONDS:
  CHAINPATROL_API_KEY:
  TRACE_SECONDS_PER_DAY:
  TRACE_SECONDS_PER_RUN:
  BNB_RPC_URL:
  BNB_SEND_RPC_URL:
  BNB_INDEX_START_BLOCK:
  BNB_BLOCKSCOUT_URL:
  BASE_RPC_URL:
  BASE_SEND_RPC_URL:
  BASE_INDEX_START_BLOCK:
  BASE_BLOCKSCOUT_URL:
  ETHEREUM_RPC_URL:
  ETHEREUM_SEND_RPC_URL:
  ETHEREUM_INDEX_START_BLOCK:
  ETHEREUM_BLOCKSCOUT_URL:
  ARBITRUM_RPC_URL:
  ARBITRUM_SEND_RPC_URL:
  ARBITRUM_INDEX_START_BLOCK:
  ARBITRUM_BLOCKSCOUT_URL:
  OPTIMISM_RPC_URL:
  OPTIMISM_SEND_RPC_URL:
  OPTIMISM_INDEX_START_BLOCK:
  OPTIMISM_BLOCKSCOUT_URL:
  POLYGON_RPC_URL:
  POLYGON_SEND_RPC_URL:
  POLYGON_INDEX_START_BLOCK:
  POLYGON_BLOCKSCOUT_URL:

x-countersign: &countersign
  build: .
  environment: *settings
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # Longer than the work in hand is given to finish.
  stop_grace_period: 60s
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD:
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the temporary server of a first start does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, countersign]
      interval: 5s
      start_period: 60s

  migrate:
    <<: *countersign
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *countersign
    command: [api]
    ports: ["127.0.0.1:3001:3001"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:3001/readyz"]
      interval: 10s

  worker:
    <<: *countersign
    command: [worker]
    environment:
      <<: *settings
      WALLET_ENCRYPTION_KEYS:
      PRIVY_AUTHORIZATION_KEY:
      TELEGRAM_BOT_TOKEN:
      # Without WALLET_ENCRYPTION_KEYS, the key that seals the channels for notices is kept here.
      XDG_STATE_HOME: /var/lib/countersign
    volumes: ["worker:/var/lib/countersign"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9464/readyz"]
      interval: 10s

volumes:
  database:
  worker:
