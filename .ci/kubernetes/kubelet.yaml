apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://@STATE@/node@NUMBER@.sock
volumePluginDir: "@OWN@/volume-plugins"
resolvConf: ""

# Only the control plane has a route to it.
authentication:
  anonymous: { enabled: true }
  webhook: { enabled: false }
authorization: { mode: AlwaysAllow }

# It shares the machine, and must manage none of it.
cgroupsPerQOS: false
enforceNodeAllocatable: []
failCgroupV1: false
failSwapOn: false
makeIPTablesUtilChains: false
maxOpenFiles: @FILES@
oomScoreAdj: 0
protectKernelDefaults: true
evictionHard: { memory.available: 1Mi }
imageGCHighThresholdPercent: 100
