apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: flux-snapshot
spec:
  version: v0.1.0
  shortDescription: Find the object that holds up a Flux deploy
  description: |
    Takes a read-only, redacted snapshot of Flux's objects, their workloads, events and
    controller logs. Then, with no cluster access, names the object at fault, shows the
    evidence and gives safe next steps, as text, HTML, Markdown or JSON.
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_linux_amd64.tar.gz
      sha256: a4fc3c7995e45fd82ff15668fa27d3352655bc9f9c79d005b9bdd6b4420ec14a
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_linux_arm64.tar.gz
      sha256: 4a4aaa1048f0f5ab31eb389ed4657096a2b02d96f85400319973368763559b03
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_amd64.tar.gz
      sha256: 3fb8514f83557da296608f46c79d3dd5b59572919c76e6e466e8b4ccc0eed089
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_arm64.tar.gz
      sha256: c5812e557722851fc146888d811f5306d8135e953f6d7b72a39347147cbdc46c
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_windows_amd64.zip
      sha256: d3801c6c6e6a20cfec4a25c2b00fab8a1d318c2b5279bd174042da6270906d59
      bin: flux-snapshot.exe
