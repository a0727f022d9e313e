apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example/shop/fleet.git
    targetRevision: main
    path: argocd
  destination:
    name: in-cluster
    namespace: argocd
