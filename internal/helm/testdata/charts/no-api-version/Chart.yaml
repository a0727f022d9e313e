name: no-api-version
version: 1.0.0
