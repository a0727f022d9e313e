apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
      # Named first, so that it stays first in the merged list.
      - name: argocd-repo-server
      - name: kply
        image: registry.example/kply
        command: [/var/run/argocd/argocd-cmp-server]
        env:
        # The root file system is read-only, and a vendored base with links is laid out here.
        - {name: KPLY_CACHE, value: /tmp/kply}
        securityContext:
          runAsNonRoot: true
          runAsUser: 999
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: kply-plugin, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: plugin.yaml}
        - {name: kply-tmp, mountPath: /tmp}
      volumes:
      - {name: kply-plugin, configMap: {name: kply-plugin}}
      - {name: kply-tmp, emptyDir: {}}
