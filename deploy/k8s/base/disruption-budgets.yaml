apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-ingest}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: ingest}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-detector}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: detector}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-tracker}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: tracker}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-rules}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: rules}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-storage}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: storage}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-gateway}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: gateway}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seamwatch-console}
spec: {maxUnavailable: 1, selector: {matchLabels: {seamwatch/service: console}}}
