# Needs the Prometheus operator, with Prometheus in the namespace `monitoring`.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: seamwatch
spec:
  selector: {matchLabels: {seamwatch/metrics: "true"}}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_seamwatch_service], targetLabel: service}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: seamwatch
spec:
  groups:
    - name: seamwatch
      rules:
        - alert: SeamwatchServiceDown
          expr: (count(count by (service) (seamwatch_site_file_current)) or vector(0)) < 7
          for: 1m
          labels: {severity: critical}
          annotations: {summary: "One of the seven services has no running replica."}
        - alert: SeamwatchCamerasNotWatched
          expr: max by (quality) (seamwatch_cameras_by_quality{quality=~"unknown|stale|fault"}) > 0
          for: 2m
          labels: {severity: critical}
          annotations: {summary: "{{ $value }} cameras are {{ $labels.quality }}, so their alarms are not known."}
        - alert: SeamwatchFallingBehind
          expr: max by (service) (seamwatch_lag_seconds) > 10
          for: 1m
          labels: {severity: warning}
          annotations: {summary: "{{ $labels.service }} is {{ $value }} s behind. Past max_lag, frames are skipped."}
        - alert: SeamwatchFramesSkipped
          expr: sum(increase(seamwatch_gaps_total{reason="skipped"}[15m])) > 0
          labels: {severity: warning}
          annotations: {summary: "Frames were skipped for want of detectors."}
        - alert: SeamwatchSiteFileWrong
          expr: min(seamwatch_site_file_current) == 0
          for: 1m
          labels: {severity: warning}
          annotations: {summary: "The site file is wrong. Pods keep the older one, and a new pod cannot start."}
