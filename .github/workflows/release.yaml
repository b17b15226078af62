name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yaml

  release:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - name: Check that the tag is the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm run release
        env:
          DOWNLOAD_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: release/checksums.txt
      - uses: actions/attest-sbom@v3
        with:
          subject-checksums: release/checksums.txt
          sbom-path: release/sbom.cdx.json
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes release/*.*
        env:
          GH_TOKEN: ${{ github.token }}
