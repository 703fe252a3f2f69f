# `make image` builds the static binaries first.
FROM scratch
ARG TARGETARCH
COPY bin/linux-${TARGETARCH}/karmada-guard /karmada-guard
COPY LICENSE /LICENSE
# Numeric, so that a kubelet can check runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/karmada-guard"]
