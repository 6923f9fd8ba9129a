# docker build --target cpu -t seamwatch:cpu .
# docker build --target cuda -t seamwatch:cuda .

FROM python:3.11-slim AS build-cpu
WORKDIR /source
COPY . .
RUN python -m venv /opt/seamwatch \
    && /opt/seamwatch/bin/pip install --no-cache-dir --constraint constraints.txt '.[gateway]'

# CUDA and cuDNN come as wheels, so the two images share a base. The driver is the host's.
FROM build-cpu AS build-cuda
RUN /opt/seamwatch/bin/pip install --no-cache-dir --constraint constraints.txt '.[gateway,cuda]'

FROM python:3.11-slim AS runtime
RUN useradd --uid 10001 --no-create-home --home-dir /tmp seamwatch
ENV PATH=/opt/seamwatch/bin:$PATH
USER 10001
WORKDIR /tmp
ENTRYPOINT ["seamwatch"]

FROM runtime AS cuda
COPY --from=build-cuda /opt/seamwatch /opt/seamwatch
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video

FROM runtime AS cpu
COPY --from=build-cpu /opt/seamwatch /opt/seamwatch
