apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster
  namespace: flux-system
data:
  DOMAIN: shop.example
