# docs/operating.md says how to run this image.
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm pack --pack-destination /tmp

FROM node:24-slim
COPY --from=build /tmp/respite-*.tgz /tmp/
RUN npm install --global /tmp/respite-*.tgz && rm /tmp/respite-*.tgz && install -d -o node -g node /data
USER node
VOLUME /data
EXPOSE 6379
HEALTHCHECK --start-period=1m CMD ["node", "-e", "fetch('http://127.0.0.1:9121/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
# Protected mode stays on, so clients outside the container are refused until a password is set.
ENTRYPOINT ["respite", "--dir", "/data", "--bind", "0.0.0.0", "--metrics-port", "9121"]
