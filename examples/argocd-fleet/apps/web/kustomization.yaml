resources:
- web.yaml
