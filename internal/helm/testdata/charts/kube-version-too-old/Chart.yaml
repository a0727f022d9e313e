apiVersion: v2
name: kube-version-too-old
version: 1.0.0
kubeVersion: "<1.30.0"
