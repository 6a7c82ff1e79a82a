# One image for the service and the orchestrator. See docs/running/deploying.md.
FROM python:3.11-slim

# `--build-arg HERMES=0.19.0` adds the Hermes that answers open questions. It pins an older `mcp`,
# so it gets an environment of its own.
ARG HERMES=
RUN if [ -n "$HERMES" ]; then \
      python -m venv /opt/hermes && \
      /opt/hermes/bin/pip install --no-cache-dir "hermes-agent[mcp]==$HERMES" && \
      ln -s /opt/hermes/bin/hermes /usr/local/bin/hermes; \
    fi

COPY pyproject.toml constraints.txt README.md /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && \
    useradd --create-home sync-hermes

USER sync-hermes
# With the embedding model inside, a start needs no download.
RUN python -c "from sync_hermes.core.language.model_files import find_model; find_model(None)"

EXPOSE 8420 8421
CMD ["sync-hermes", "serve", "--host", "0.0.0.0"]
