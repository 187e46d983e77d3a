apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: comms
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: comms
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: comms }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: builder }
