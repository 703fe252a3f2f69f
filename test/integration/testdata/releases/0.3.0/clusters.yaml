# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items: []
kind: List
