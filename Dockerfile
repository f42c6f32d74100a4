# Any image with Python 3.11 or later, glibc and useradd will do.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
# `run`, or `cluster` to include Dask.
ARG PINS=run
WORKDIR /source
COPY requirements requirements
RUN python -m venv /opt/chattergram \
    && /opt/chattergram/bin/pip install --no-cache-dir -r requirements/${PINS}.txt
COPY . .
RUN /opt/chattergram/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --home-dir /var/cache/chattergram --no-create-home chattergram \
    && install -d -o chattergram -m 700 /var/lib/chattergram /var/cache/chattergram /etc/chattergram
COPY --from=build /opt/chattergram /opt/chattergram
# The home folder holds what can be made again: compiled kernels, fonts' metrics and library downloads.
ENV PATH=/opt/chattergram/bin:$PATH \
    HOME=/var/cache/chattergram \
    CHATTERGRAM_DATA_DIR=/var/lib/chattergram \
    CHATTERGRAM_SETTINGS=/etc/chattergram/settings.env
USER 10001
WORKDIR /var/cache/chattergram
VOLUME /var/lib/chattergram
HEALTHCHECK --interval=30s --timeout=10s --start-period=120s CMD ["chattergram", "health"]
ENTRYPOINT ["chattergram"]
CMD ["run"]
