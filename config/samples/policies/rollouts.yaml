# Nodes are replaced only in office hours, in two groups at a time, and a new image reaches the canary groups first.
# The policy applies to every group in the cluster. See docs/rollout-windows.md and docs/images.md.
apiVersion: instancemgr.keikoproj.io/v1alpha1
kind: InstanceGroupPolicy
metadata:
  name: rollouts
spec:
  defaults:
    maxNodeAge: 30d
  rollouts:
    maxConcurrentGroups: 2
    windows:
      - { schedule: "0 9 * * MON-THU", duration: 7h, timeZone: Europe/Berlin }
    stages:
      - groupSelector: { matchLabels: { tier: canary } }
        soak: 4h
