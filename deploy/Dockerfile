# From the repository's root: docker build --file deploy/Dockerfile --tag topic-tracker:0.1.0 .
FROM python:3.11-slim AS build
# Add others with commas, as in --build-arg EXTRAS=postgres,meaning,registry
ARG EXTRAS=postgres
WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY tracker tracker
RUN python -m venv --without-pip /opt/tracker
RUN pip --python /opt/tracker/bin/python install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"
# The libraries' own tests are never run here.
RUN find /opt/tracker/lib -type d -name tests -prune -exec rm -r {} +

FROM python:3.11-slim
COPY --from=build /opt/tracker /opt/tracker
# A new volume takes this folder's owner.
RUN install --directory --owner 10001 --group 10001 --mode 700 /var/lib/tracker
# Under a read-only root, mount /tmp for Numba's cache and /var/lib/tracker for the daemon's archive.
ENV PATH=/opt/tracker/bin:$PATH \
    HF_HOME=/tmp/huggingface \
    NUMBA_CACHE_DIR=/tmp/numba \
    OPENBLAS_NUM_THREADS=1 \
    STATE_DIRECTORY=/var/lib/tracker \
    TRACKER_HTTP__HOST=0.0.0.0
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["tracker"]
CMD ["run"]
