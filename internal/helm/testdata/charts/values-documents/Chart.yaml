apiVersion: v2
name: values-documents
version: 1.0.0
