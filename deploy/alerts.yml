# Prometheus rules. Scrape every API process and worker under the job name "countersign".
# Every process reports the whole deployment's gauges, so each rule takes one value from all of them.
groups:
  - name: countersign
    rules:
      - alert: CountersignProcessDown
        expr: up{job="countersign"} == 0 or absent(up{job="countersign"})
        for: 2m
        labels: { severity: page }
        annotations: { summary: "A process does not answer, or none is being scraped." }
      - alert: CountersignDatabaseDown
        expr: min(countersign_database_up) == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "A process cannot read the database." }
      - alert: CountersignNoWorker
        expr: max(countersign_workers) == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "No worker is running, so nothing is signed or followed." }
      - alert: CountersignQueueIsOld
        expr: max(countersign_oldest_queued_seconds) > 60
        for: 2m
        labels: { severity: page }
        annotations: { summary: "A request has been queued for over a minute. Actions expire after five." }
      - alert: CountersignActionsAreStuck
        expr: max(countersign_stuck_actions) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Actions are not reaching a block. `countersign admin status` lists them." }
      - alert: CountersignBridgesAreSlow
        expr: max(countersign_slow_bridges) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "A bridge's deposit is mined, and no relayer has been seen to pay it out. Check the other chain's RPC." }
      - alert: CountersignActionsAreFailing
        expr: >
          max(countersign_recent_faults) >= 5
          and max(countersign_recent_faults) > 0.25 * max(countersign_recent_completions)
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Over a fifth of recent actions failed. `countersign admin outcomes` says why." }
      - alert: CountersignRpcDown
        expr: min by (chain) (countersign_rpc_up) == 0 or min by (chain) (countersign_head_age_seconds) > 300
        for: 2m
        labels: { severity: page }
        annotations: { summary: "The RPC of {{ $labels.chain }} does not answer, or shows no new block." }
      - alert: CountersignServerErrors
        expr: >
          sum(rate(countersign_http_requests_total{status="500"}[5m])) > 0.1
          or sum(rate(countersign_tool_calls_total{outcome="internal_error"}[5m])) > 0.1
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Requests are failing inside the server. The logs have each cause." }
      - alert: CountersignIndexIsBehind
        expr: min by (chain) (countersign_index_lag_seconds) > 300
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "The index of {{ $labels.chain }} is over five minutes behind." }
      - alert: CountersignWebhooksAreBehind
        expr: max(countersign_due_webhook_messages) > 500
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "Webhook messages are piling up." }
      - alert: CountersignNoticesAreBehind
        expr: max by (medium) (countersign_due_notices{medium!="webhook"}) > 500
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "Notices by {{ $labels.medium }} are piling up." }
      - alert: CountersignSafeModeIsOn
        expr: max(countersign_flag_on{flag="SAFE_MODE"}) == 1
        for: 1h
        labels: { severity: ticket }
        annotations: { summary: "Safe mode has been on for an hour." }
