apiVersion: v2
name: schema-broken
version: 1.0.0
