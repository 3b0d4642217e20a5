# promtool test rules config/prometheus/rules.test.yaml
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a change of leader is no outage, but a standby alone is
    interval: 1m
    input_series:
      - { series: 'ig_operator_leader{pod="a"}', values: 1x10 stale }
      - { series: 'ig_operator_leader{pod="b"}', values: 0x12 1x10 0x10 }
    alert_rule_test:
      - { eval_time: 17m, alertname: IgOperatorDown }
      - eval_time: 30m
        alertname: IgOperatorDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The operator has no leader, so nodes are not drained and spot cannot fall back. Check its log.

  - name: a source that stays unreadable alerts, but one that recovers does not
    interval: 1m
    input_series:
      - { series: 'ig_operator_data_stale_seconds{source="scaling-groups"}', values: 0+60x10 }
      - { series: 'ig_operator_data_stale_seconds{source="nodes"}', values: 0+60x3 0x7 }
    alert_rule_test:
      - { eval_time: 4m, alertname: IgOperatorDataStale }
      - eval_time: 7m
        alertname: IgOperatorDataStale
        exp_alerts:
          - exp_labels: { severity: critical, source: scaling-groups }
            exp_annotations:
              summary: The operator has not been able to read scaling-groups for 5 minutes. Any group's status says why.

  - name: steady throttling alerts, but a few 5xx and answers of not-found do not
    interval: 1m
    input_series:
      - { series: 'ig_operator_aws_calls_total{action="DescribeStacks",outcome="ok"}', values: 0+5x30 }
      - { series: 'ig_operator_aws_calls_total{action="DescribeStacks",outcome="throttled"}', values: 0+5x30 }
      - { series: 'ig_operator_aws_calls_total{action="GetRole",outcome="not-found"}', values: 0+5x30 }
      - { series: 'ig_operator_aws_calls_total{action="GetRole",outcome="unknown-outcome"}', values: 0+1x30 }
    alert_rule_test:
      - { eval_time: 10m, alertname: IgOperatorAwsCallsFailing }
      - eval_time: 20m
        alertname: IgOperatorAwsCallsFailing
        exp_alerts:
          - exp_labels: { severity: warning, outcome: throttled }
            exp_annotations:
              summary: Over 20% of AWS calls have the outcome throttled. The operator's log names the calls.

  - name: a reconcile that keeps failing alerts, until it stops
    interval: 1m
    input_series:
      - { series: 'ig_operator_reconciles_total{outcome="error"}', values: 0+2x40 80x10 }
      - { series: 'ig_operator_reconciles_total{outcome="success"}', values: 0+9x50 }
    alert_rule_test:
      - { eval_time: 20m, alertname: IgOperatorReconcilesFailing }
      - eval_time: 35m
        alertname: IgOperatorReconcilesFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Reconciles have been failing for 30 minutes. The operator's log names the group and the call.
      - { eval_time: 50m, alertname: IgOperatorReconcilesFailing }

  - name: a stall alerts although each new try clears it for a minute
    interval: 1m
    input_series:
      - { series: 'ig_operator_group_stalled{group="default/stuck"}', values: 1x3 0 1x3 0 1x3 0 0x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: InstanceGroupStalled }
      - eval_time: 14m
        alertname: InstanceGroupStalled
        exp_alerts:
          - exp_labels: { severity: warning, group: default/stuck }
            exp_annotations:
              summary: default/stuck is stalled and needs attention. Its Stalled condition says why.
      - { eval_time: 30m, alertname: InstanceGroupStalled }

  - name: a stall keeps its age across a change of leader
    interval: 1m
    input_series:
      - { series: 'ig_operator_group_stalled{pod="a",group="default/stuck"}', values: 1x5 stale }
      - { series: 'ig_operator_group_stalled{pod="b",group="default/stuck"}', values: _x6 1x10 }
      - { series: 'ig_operator_group_stalled{pod="b",group="default/sound"}', values: 0x16 }
    alert_rule_test:
      - eval_time: 11m
        alertname: InstanceGroupStalled
        exp_alerts:
          - exp_labels: { severity: warning, group: default/stuck }
            exp_annotations:
              summary: default/stuck is stalled and needs attention. Its Stalled condition says why.

  - name: only a drain that stays blocked alerts
    interval: 1m
    input_series:
      - { series: 'ig_operator_blocked_drains{group="default/stuck"}', values: 2x20 }
      - { series: 'ig_operator_blocked_drains{group="default/slow"}', values: 1x8 0 1x10 }
    alert_rule_test:
      - eval_time: 16m
        alertname: InstanceGroupDrainBlocked
        exp_alerts:
          - exp_labels: { severity: warning, group: default/stuck }
            exp_annotations:
              summary: default/stuck cannot drain a node. Its status says what blocks the drain.

  - name: a failing interruption queue alerts, although the standby replica reports none
    interval: 1m
    input_series:
      - { series: 'ig_operator_interruption_queue_failing{pod="leader"}', values: 1x20 }
      - { series: 'ig_operator_interruption_queue_failing{pod="standby"}', values: 0x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: IgOperatorInterruptionQueueFailing }
      - eval_time: 11m
        alertname: IgOperatorInterruptionQueueFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The interruption queue cannot be read, so scheduled maintenance goes unseen. The operator's log says why.

  - name: ageing advice alerts before it lapses
    interval: 1m
    input_series:
      - { series: 'ig_operator_advice_age_seconds{group="default/workers"}', values: 0+60x59 }
    alert_rule_test:
      - { eval_time: 44m, alertname: InstanceGroupAdviceAboutToLapse }
      - eval_time: 46m
        alertname: InstanceGroupAdviceAboutToLapse
        exp_alerts:
          - exp_labels: { severity: warning, group: default/workers }
            exp_annotations:
              summary: default/workers has had no spot recommendation for 45 minutes. Check its advisor.

  - name: a node that stays unhealthy alerts, but one that is repaired does not
    interval: 1m
    input_series:
      - { series: 'ig_operator_unhealthy_nodes{group="default/dead"}', values: 1x30 }
      - { series: 'ig_operator_unhealthy_nodes{group="default/repaired"}', values: 1x14 0x16 }
    alert_rule_test:
      - { eval_time: 19m, alertname: InstanceGroupNodesUnhealthy }
      - eval_time: 21m
        alertname: InstanceGroupNodesUnhealthy
        exp_alerts:
          - exp_labels: { severity: warning, group: default/dead }
            exp_annotations:
              summary: default/dead has had an unhealthy node for 20 minutes. Its status gives the cause.

  - name: failed tries for spot do not reset a long fallback
    interval: 1m
    input_series:
      - { series: 'ig_operator_fallback_active{group="default/dry"}', values: 1x30 0x3 1x60 0x3 1x30 }
      - { series: 'ig_operator_fallback_active{group="default/recovered"}', values: 1x30 0x100 }
      - { series: 'ig_operator_fallback_active{group="default/frozen"}', values: 1x130 }
      - { series: 'ig_operator_group_waiting{group="default/frozen"}', values: 0x30 1x100 }
      - { series: 'ig_operator_group_waiting{group="default/dry"}', values: 0x130 }
    alert_rule_test:
      - eval_time: 125m
        alertname: InstanceGroupWithoutSpot
        exp_alerts:
          - exp_labels: { severity: info, group: default/dry }
            exp_annotations:
              summary: default/dry has used on-demand instead of spot for two hours. Add more instance types.
