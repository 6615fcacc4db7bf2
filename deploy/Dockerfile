# From the repository's root: docker build --file deploy/Dockerfile --tag topic-tracker:0.1.0 .
FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY tracker tracker
RUN python -m venv --without-pip /opt/tracker
RUN pip --python /opt/tracker/bin/python install --no-cache-dir --constraint constraints.txt .
# The libraries' own tests are never run here.
RUN find /opt/tracker/lib -type d -name tests -prune -exec rm -r {} +

FROM python:3.11-slim
COPY --from=build /opt/tracker /opt/tracker
# Numba must be able to write its cache, so /tmp is the one writable folder that a read-only root needs.
ENV PATH=/opt/tracker/bin:$PATH \
    NUMBA_CACHE_DIR=/tmp/numba \
    OPENBLAS_NUM_THREADS=1 \
    TRACKER_HTTP__HOST=0.0.0.0
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["tracker"]
CMD ["run"]
