version: 1
secrets:
  sources: [env, dotenv]
  dotenv: stand-ins/made-up.env
adapters:
  orders_api:
    use: http
    config:
      base_url: http://127.0.0.1:4817/shop
      auth: { type: bearer, token: "${secret:ORDERS_TOKEN}" }
