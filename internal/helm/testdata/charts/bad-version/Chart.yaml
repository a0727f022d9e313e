apiVersion: v2
name: bad-version
version: one
