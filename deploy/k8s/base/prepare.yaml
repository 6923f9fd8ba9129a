# Migrates the database and makes the topics. It deletes itself, so that the next apply can run it again.
apiVersion: batch/v1
kind: Job
metadata:
  name: seamwatch-prepare
spec:
  backoffLimit: 20
  ttlSecondsAfterFinished: 60
  template:
    metadata:
      labels: {seamwatch/service: prepare}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: seamwatch
          image: seamwatch
          args: [prepare, /etc/seamwatch/site/site.yaml]
          env:
            - name: DATABASE_URL
              valueFrom: {secretKeyRef: {name: seamwatch-db-app, key: uri}}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {cpu: "1", memory: 512Mi}
