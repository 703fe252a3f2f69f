# Needs the repository variable REGISTRY, as HOST/PATH, and the secrets REGISTRY_USER and REGISTRY_PASSWORD.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/ci.yaml
  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Check that the tag is the chart's version
        run: |
          grep --line-regexp --fixed-strings "appVersion: ${GITHUB_REF_NAME#v}" charts/karmada-guard/Chart.yaml
      - name: Log in
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          host="${REGISTRY%%/*}"
          buildah login --username "$REGISTRY_USER" --password-stdin "${host:?set the variable REGISTRY}" <<<"$REGISTRY_PASSWORD"
          "$(test/tools.sh helm)/helm" registry login --username "$REGISTRY_USER" --password-stdin "$host" <<<"$REGISTRY_PASSWORD"
      - name: Publish the image and the chart
        run: make publish IMAGE="$REGISTRY/karmada-guard:${GITHUB_REF_NAME#v}" CHART_REPOSITORY="oci://$REGISTRY/charts"
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
