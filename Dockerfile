FROM python:3.13-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home --uid 1000 carbon \
    && install -d -o carbon -m 700 /data

USER carbon
WORKDIR /home/carbon
ENV CARBON_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["carbon-receipts"]
CMD ["serve", "--host", "0.0.0.0"]
