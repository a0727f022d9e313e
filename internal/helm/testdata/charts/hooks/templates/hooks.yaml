---
apiVersion: v1
kind: ConfigMap
metadata:
  name: before
  annotations:
    helm.sh/hook: pre-install
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: several
  annotations:
    helm.sh/hook: post-install, post-upgrade
    helm.sh/hook-weight: "-5"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: upper-case
  annotations:
    helm.sh/hook: Pre-Delete
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: test
  annotations:
    helm.sh/hook: test
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: old-test
  annotations:
    helm.sh/hook: test-success
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unknown
  annotations:
    helm.sh/hook: crd-install
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: partly-unknown
  annotations:
    helm.sh/hook: pre-install,other
