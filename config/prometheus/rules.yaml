groups:
  - name: ig-operator
    rules:
      - alert: IgOperatorDown
        expr: absent(ig_operator_leader == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The operator has no leader, so nodes are not drained and spot cannot fall back. Check its log.

      - alert: IgOperatorAwsCallsFailing
        expr: |
          sum by (outcome) (rate(ig_operator_aws_calls_total{outcome=~"throttled|denied|credentials|unknown-outcome"}[10m]))
            / scalar(sum(rate(ig_operator_aws_calls_total[10m]))) > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 20% of AWS calls have the outcome {{ $labels.outcome }}. The operator's log names the calls.

      - alert: IgOperatorDataStale
        expr: max by (source) (ig_operator_data_stale_seconds) > 300
        labels: { severity: critical }
        annotations:
          summary: The operator has not been able to read {{ $labels.source }} for 5 minutes. Any group's status says why.

      - alert: IgOperatorInterruptionQueueFailing
        expr: max(ig_operator_interruption_queue_failing) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The interruption queue cannot be read, so scheduled maintenance goes unseen. The operator's log says why.

      - alert: IgOperatorReconcilesFailing
        # A group that keeps Retrying never becomes Stalled, so it needs its own alert.
        # Such a group fails a reconcile at least twice a minute.
        expr: sum(rate(ig_operator_reconciles_total{outcome="error"}[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Reconciles have been failing for 30 minutes. The operator's log names the group and the call.

      - alert: InstanceGroupStalled
        # This counts stalled minutes, because the gauge drops to 0 during each retry of a stack operation.
        expr: sum_over_time((max by (group) (ig_operator_group_stalled))[20m:1m]) > 10
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.group }} is stalled and needs attention. Its Stalled condition says why."

      - alert: InstanceGroupDrainBlocked
        expr: max by (group) (ig_operator_blocked_drains) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.group }} cannot drain a node. Its status says what blocks the drain."

      - alert: InstanceGroupNodesUnhealthy
        # With the default repair.after of 10 minutes, a repair that works is over by then.
        expr: max by (group) (ig_operator_unhealthy_nodes) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.group }} has had an unhealthy node for 20 minutes. Its status gives the cause."

      - alert: InstanceGroupAdviceAboutToLapse
        # 45 minutes is three quarters of the default --recommendation-ttl.
        expr: max by (group) (ig_operator_advice_age_seconds) > 45 * 60
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.group }} has had no spot recommendation for 45 minutes. Check its advisor."

      - alert: InstanceGroupWithoutSpot
        # This takes the maximum over 15 minutes, because the gauge drops to 0 each time spot is retried.
        # A group that waits for a policy does not try spot, so it says nothing about spot's supply.
        expr: |
          max by (group) (max_over_time(ig_operator_fallback_active[15m])) == 1
            unless on (group) ig_operator_group_waiting == 1
        for: 2h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.group }} has used on-demand instead of spot for two hours. Add more instance types."
