FROM python:3.11-slim

# For Arabic and Hebrew in pictures.
RUN apt-get update && apt-get install --yes --no-install-recommends libfribidi0 && rm -r /var/lib/apt/lists/*

COPY pyproject.toml README.md /src/
COPY bot /src/bot
COPY models /src/models
RUN pip install --no-cache-dir --prefer-binary "/src[encrypt,metrics,plot,postgres]" \
    && useradd --uid 10001 --create-home babblebot \
    && install -d -o babblebot -m 700 /data

USER 10001
WORKDIR /data
VOLUME /data

# Docker cannot spare one exit status a restart, so after a bad token the bot idles instead of exiting.
ENTRYPOINT ["babblebot"]
CMD ["run", "--idle-if-misconfigured"]
