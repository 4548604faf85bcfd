# syntax=docker/dockerfile:1
# From the repository's root:
#   docker build -f deploy/Dockerfile --target cpu -t REPOSITORY:0.1.0-cpu .
#   docker build -f deploy/Dockerfile --target cuda -t REPOSITORY:0.1.0-cuda .

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 10001 --user-group --home-dir /tmp farread && python -m venv /opt/farread
ENV PATH=/opt/farread/bin:$PATH PYTHONUNBUFFERED=1
WORKDIR /tmp
ENTRYPOINT ["farread"]

FROM base AS wheel
COPY . /source
RUN --mount=type=cache,target=/root/.cache/pip pip wheel --no-deps --wheel-dir /wheel /source

# The dependencies' layer changes only with these three files.
FROM scratch AS locks
COPY pyproject.toml constraints.txt /
COPY deploy/dependencies.sh /deploy/

FROM base AS cpu
RUN --mount=type=cache,target=/root/.cache/pip --mount=from=locks,target=/locks \
    sh /locks/deploy/dependencies.sh cpu
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps --no-index /wheel/*.whl
USER 10001:10001

# CUDA's libraries come in wheels, and the driver from the node.
FROM base AS cuda
RUN --mount=type=cache,target=/root/.cache/pip --mount=from=locks,target=/locks \
    sh /locks/deploy/dependencies.sh cuda
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps --no-index /wheel/*.whl
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001
