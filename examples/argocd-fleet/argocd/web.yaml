apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: web
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - git:
      repoURL: https://git.example/shop/fleet.git
      revision: main
      files:
      - path: environments/*/web.yaml
  template:
    metadata:
      name: 'web-{{.path.basename}}'
    spec:
      project: default
      source:
        repoURL: https://git.example/shop/fleet.git
        targetRevision: main
        path: apps/web
        kustomize:
          images:
          - 'registry.example/web:{{.version}}'
          replicas:
          - name: web
            count: '{{.replicas}}'
      destination:
        name: '{{.path.basename}}'
        namespace: shop
