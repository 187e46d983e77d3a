# The user `builder` gets role.yaml in both namespaces, and `visitor` gets nothing.
apiVersion: v1
kind: Namespace
metadata:
  name: restricted
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: Namespace
metadata:
  name: privileged
  labels: { pod-security.kubernetes.io/enforce: privileged }
