apiVersion: v2
name: json
version: 1.0.0
