apiVersion: v2
name: tpl
version: 1.0.0
