description: Says whether the refund policy allows a refund. Give it the facts of the order and the customer's reason.
instructions: |
  Judge the case by these rules, and report the verdict with the rule that decides it.
  - A damaged or wrong item is refunded within 90 days of delivery.
  - Any other item is refunded within 30 days of delivery.
  - An order is never refunded twice.
  If the reason is unclear, ask the user.
tools: [ask_user]
