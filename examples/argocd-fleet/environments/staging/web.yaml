version: 1.5.0
replicas: 1
