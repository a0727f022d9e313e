apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: web
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/web
  targetNamespace: shop
  postBuild:
    substituteFrom:
    - {kind: ConfigMap, name: cluster}
