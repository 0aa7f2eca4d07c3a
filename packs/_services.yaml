# The services that Toolrig knows. `services:` in an agent file takes the same keys, and is laid over these.
gmail:
  title: Gmail
  base_url: https://gmail.googleapis.com
  hosts: [gmail.googleapis.com, www.googleapis.com]
  key_help: an OAuth access token, which Google honours for an hour
  oauth2:
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    scope: >-
      https://www.googleapis.com/auth/gmail.send
      https://www.googleapis.com/auth/gmail.readonly
      https://www.googleapis.com/auth/calendar.events
      https://www.googleapis.com/auth/calendar.freebusy
    # Google gives a refresh token only with a fresh consent.
    authorize_params: { access_type: offline, prompt: consent }
  retry_when:
    - { pointer: /error/errors/*/reason, equals: rateLimitExceeded }
    - { pointer: /error/errors/*/reason, equals: userRateLimitExceeded }

google_calendar:
  title: Google Calendar
  account: gmail
  base_url: https://www.googleapis.com

twitter:
  title: X
  base_url: https://api.x.com
  hosts: [api.x.com, api.twitter.com]
  key_help: an OAuth 2 user access token
  oauth2:
    authorize_url: https://x.com/i/oauth2/authorize
    token_url: https://api.x.com/2/oauth2/token
    scope: tweet.read tweet.write users.read dm.read dm.write offline.access
    client_auth: basic
  fail_when:
    - { pointer: /errors, unless: /data }

stripe:
  title: Stripe
  base_url: https://api.stripe.com
  headers: { Stripe-Version: 2026-12-16.endive }
  key_help: a restricted key (rk_...) from the Stripe dashboard
  oauth2:
    authorize_url: https://marketplace.stripe.com/oauth/v2/authorize
    token_url: https://api.stripe.com/v1/oauth/token
    client_auth: secret_as_user
    pkce: false
  retry_header: Stripe-Should-Retry
  retry_when:
    - { pointer: /error/code, equals: rate_limit }

shopify:
  title: Shopify
  base_url: https://{{ connection.shop }}.myshopify.com
  header: X-Shopify-Access-Token
  key_help: an Admin API access token
  fields:
    shop:
      description: the name of the shop, as in NAME.myshopify.com
      pattern: '(?:https://)?([a-z0-9][a-z0-9-]*)(?:\.myshopify\.com/?)?'
  oauth2:
    authorize_url: https://{{ connection.shop }}.myshopify.com/admin/oauth/authorize
    token_url: https://{{ connection.shop }}.myshopify.com/admin/oauth/access_token
    scope: write_products,read_orders,write_inventory,read_locations
    pkce: false
    token_params: { expiring: 1 }
  fail_when: [/errors, /data/*/userErrors]
  retry_when:
    - { pointer: /errors/*/extensions/code, equals: THROTTLED }

linkedin:
  title: LinkedIn
  base_url: https://api.linkedin.com
  # LinkedIn retires a version after about a year, and then answers 426.
  headers: { LinkedIn-Version: "202610", X-Restli-Protocol-Version: 2.0.0 }
  key_help: a member access token
  oauth2:
    authorize_url: https://www.linkedin.com/oauth/v2/authorization
    token_url: https://www.linkedin.com/oauth/v2/accessToken
    scope: openid profile w_member_social
    pkce: false
