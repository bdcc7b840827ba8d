FROM python:3.13-slim

# CUDA comes from wheels: 12, or 13 for drivers from 580 on.
ARG CUDA=12
# T4; A100; A10; L4 and L40; H100 and H200. Any other compiles its kernels on first use.
ARG ARCHITECTURES="sm_75 sm_80 sm_86 sm_89 sm_90"

# GKE mounts the driver in /usr/local/nvidia. NVIDIA_VISIBLE_DEVICES stays unset, so that the
# container sees only the GPUs that it is given.
ENV PATH=/opt/gpuheur/venv/bin:$PATH \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    GPUHEUR_CACHE_DIR=/opt/gpuheur/cache \
    CUPY_CACHE_DIR=/opt/gpuheur/cache/cupy \
    MPLCONFIGDIR=/tmp/matplotlib

RUN useradd --create-home --uid 1000 gpuheur \
    && install -d -o gpuheur -g gpuheur /opt/gpuheur /data
USER 1000:1000

COPY --chown=1000:1000 pyproject.toml README.md /opt/gpuheur/source/
COPY --chown=1000:1000 gpuheur /opt/gpuheur/source/gpuheur
COPY --chown=1000:1000 cuda_kernels /opt/gpuheur/source/cuda_kernels
# The versions' bounds are in pyproject.toml.
# hadolint ignore=DL3013
RUN python -m venv /opt/gpuheur/venv \
    && pip install --no-cache-dir "/opt/gpuheur/source[cuda${CUDA},cluster,dimod,images,plot]"

# The cache is open to any user, for those who run the container as themselves.
RUN install -d -m 1777 "$GPUHEUR_CACHE_DIR" \
    && gpuheur compile --arch "$ARCHITECTURES"

WORKDIR /data
ENTRYPOINT ["gpuheur"]
CMD ["--help"]
