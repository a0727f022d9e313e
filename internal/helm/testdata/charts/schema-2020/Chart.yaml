apiVersion: v2
name: schema-2020
version: 1.0.0
