# skaffold dev --default-repo REGISTRY -p cpu   (or -p gpu)
apiVersion: skaffold/v4beta14
kind: Config
metadata:
  name: farread
build:
  local:
    useBuildkit: true
  artifacts:
    - image: farread
      docker:
        dockerfile: deploy/Dockerfile
        target: cuda
deploy:
  statusCheckDeadlineSeconds: 1800
  helm:
    releases:
      - name: farread
        chartPath: charts/farread
        setValueTemplates:
          image.repository: "{{.IMAGE_REPO_farread}}"
          image.tag: "{{.IMAGE_TAG_farread}}{{with .IMAGE_DIGEST_farread}}@{{.}}{{end}}"
portForward:
  - resourceType: service
    resourceName: farread-gateway
    port: 50051
profiles:
  - name: gpu
  - name: cpu
    patches:
      - op: replace
        path: /build/artifacts/0/docker/target
        value: cpu
      - op: add
        path: /deploy/helm/releases/0/valuesFiles
        value: [charts/farread/values-cpu.yaml]
