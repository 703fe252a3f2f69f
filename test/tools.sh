#!/usr/bin/env bash
# Prints the folder that holds a tool, after fetching it into .cache the first time.
set -euo pipefail

cache="$(cd "$(dirname "$0")/.." && pwd)/.cache"

# from_conda NAME PACKAGE...
from_conda() {
	local prefix="$cache/$1"
	shift
	# The marker tells a finished download from an interrupted one.
	if [[ ! -e $prefix/.complete ]]; then
		echo "Fetching $* from conda-forge" >&2
		rm -rf "$prefix"
		micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
		touch "$prefix/.complete"
	fi
	echo "$prefix/bin"
}

# from_go PROGRAM PACKAGE VERSION
from_go() {
	local bin="$cache/go-$1-$3"
	if [[ ! -x $bin/$1 ]]; then
		echo "Building $2@$3" >&2
		GOBIN="$bin" go install "$2@$3" >&2
	fi
	echo "$bin"
}

# from_debian PROGRAM OLDER-PACKAGE unpacks a package without installing it, so it needs no root.
from_debian() {
	local root="$cache/debian-$1" package="$1"
	if [[ ! -x $root/usr/bin/$1 ]]; then
		echo "Fetching $1 with apt-get" >&2
		mkdir -p "$root/lists/partial"
		local options=(-qq -o "Dir::State::Lists=$root/lists" -o "Dir::Cache=$root" -o "APT::Sandbox::User=$(id -un)")
		apt-get "${options[@]}" update >&2
		apt-cache "${options[@]}" show "$package" 2>/dev/null | grep . >/dev/null || package="$2"
		(cd "$root" && apt-get "${options[@]}" download "$package" >&2 && dpkg-deb --extract "$package"_*.deb .)
	fi
	echo "$root/usr/bin"
}

# build_apiserver VERSION FOLDER builds from the Go module, which takes several minutes.
build_apiserver() (
	local version="$1" folder="$2" minor stamp=k8s.io/component-base/version
	echo "Building kube-apiserver $version" >&2
	mkdir -p "$folder/module" && cd "$folder/module"
	echo "module apiserver" >go.mod
	go mod edit -go="$(go env GOVERSION | sed 's/^go//')" -require="k8s.io/kubernetes@v$version"
	# The module names its siblings at v0.0.0. They are published as v0.MINOR.PATCH.
	for sibling in $(awk '$2 == "v0.0.0" {print $1}' "$(go list -mod=mod -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")"); do
		go mod edit -replace="$sibling=$sibling@v0.${version#1.}"
	done
	minor="$(cut -d. -f2 <<<"$version")"
	go build -mod=mod -o "$folder/kube-apiserver" \
		-ldflags "-s -w -X $stamp.gitVersion=v$version -X $stamp.gitMajor=1 -X $stamp.gitMinor=$minor" \
		k8s.io/kubernetes/cmd/kube-apiserver
)

kubernetes_from_conda() {
	from_conda "kubernetes-$1" "kubernetes-server=$1" "kubernetes-client=$1" etcd=3.4.16
}

# kubernetes_from_source VERSION takes the other programs from the newest release on conda-forge.
kubernetes_from_source() {
	local folder="$cache/kubernetes-$1" others
	others="$(kubernetes_from_conda "$newest_on_conda")"
	if [[ ! -x $folder/kube-apiserver ]]; then
		build_apiserver "$1" "$folder" >&2
	fi
	ln -sf "$others"/{etcd,kubectl,kube-controller-manager} "$folder"
	echo "$folder"
}

newest_on_conda=1.34.3
is_on_conda() { printf '%s\n' "$1" "$newest_on_conda" | sort --version-sort --check=quiet; }
has_conda() { command -v micromamba >/dev/null; }

case "${1:-}" in
kubernetes)
	version="$2"
	if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
		echo "$KUBEBUILDER_ASSETS"
	elif has_conda && is_on_conda "$version"; then
		kubernetes_from_conda "$version"
	elif has_conda; then
		kubernetes_from_source "$version"
	else
		bin="$(from_go setup-envtest sigs.k8s.io/controller-runtime/tools/setup-envtest v0.25.3)"
		# envtest is not built for every patch release, but always for the first.
		"$bin/setup-envtest" use "${version%.*}.0" --bin-dir "$cache/envtest" --print path
	fi
	;;
helm)
	if has_conda; then
		from_conda helm-4.2.0 kubernetes-helm=4.2.0
	else
		from_go helm helm.sh/helm/v4/cmd/helm v4.2.0
	fi
	;;
promtool)
	# conda-forge's Prometheus leaves it out.
	if command -v promtool >/dev/null; then
		dirname "$(command -v promtool)"
	elif command -v apt-get >/dev/null; then
		from_debian promtool prometheus
	else
		# Prometheus cannot be built with go install, so this is its own release.
		release="prometheus-2.53.5.$(go env GOHOSTOS)-$(go env GOHOSTARCH)"
		if [[ ! -x $cache/$release/promtool ]]; then
			mkdir -p "$cache"
			curl --fail --silent --show-error --location "https://github.com/prometheus/prometheus/releases/download/v2.53.5/$release.tar.gz" |
				tar -xzf - -C "$cache" "$release/promtool"
		fi
		echo "$cache/$release"
	fi
	;;
golangci-lint)
	if has_conda; then
		from_conda golangci-lint-2.12.2 golangci-lint=2.12.2
	else
		from_go golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint v2.12.2
	fi
	;;
actionlint)
	if has_conda; then
		from_conda actionlint-1.7.12 actionlint=1.7.12
	else
		from_go actionlint github.com/rhysd/actionlint/cmd/actionlint v1.7.12
	fi
	;;
*)
	echo "usage: $0 kubernetes VERSION | helm | promtool | golangci-lint | actionlint" >&2
	exit 2
	;;
esac
