apiVersion: v2
name: no-expandenv
version: 1.0.0
