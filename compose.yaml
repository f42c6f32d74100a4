# First `docker compose run --rm bot setup`, then `docker compose up -d`.
services:
  bot:
    build: .
    restart: unless-stopped
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    env_file:
      - path: .env  # Any other CHATTERGRAM_* settings.
        required: false
    volumes:
      - data:/var/lib/chattergram
      - settings:/etc/chattergram  # The token and the data key, apart from the data.
      - cache:/var/cache/chattergram
    tmpfs:
      - /tmp
    logging:
      options:
        max-size: 10m
        max-file: "3"

volumes:
  data:
  settings:
  cache:
