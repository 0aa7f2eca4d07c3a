kind: rest_tool
name: shopify_list_products
description: Lists or searches the Shopify store's products, with up to 20 variants each, their prices and stock.
approval: writes
effect: read
parameters:
  type: object
  properties:
    query: { type: string, description: "Shopify's search syntax, such as title:mug* status:active." }
    limit: { type: integer, minimum: 1, maximum: 25, default: 10 }
fetch:
  connection: shopify
  method: POST
  url: /admin/api/{{ env_var('SHOPIFY_API_VERSION', '2026-10') }}/graphql.json
  json:
    query: >-
      query ($first: Int!, $query: String, $after: String) { products(first: $first, query: $query, after: $after) {
      nodes { id title status totalInventory variantsCount { count }
      variants(first: 20) { nodes { title sku price inventoryQuantity inventoryItem { id } } } }
      pageInfo { hasNextPage endCursor } } }
    variables: { first: "{{ limit }}", query: "{{ query }}" }
pagination:
  items_field: /data/products/nodes
  token_field: /data/products/pageInfo/endCursor
  has_more_field: /data/products/pageInfo/hasNextPage
  token_param: /variables/after
  max_pages: 1
extract:
  products:
    pointer: /items
    fields:
      id: /id
      title: /title
      status: /status?
      stock: /totalInventory?
      variant_count: /variantsCount/count?
      variants:
        pointer: /variants/nodes
        optional: true
        fields:
          {
            title: /title,
            sku: /sku?,
            price: /price,
            stock: /inventoryQuantity?,
            inventory_item_id: /inventoryItem/id?,
          }
tests:
  - name: goes on from a cursor
    args: { query: "title:mug", page_token: c1 }
    reply:
      request:
        path: /admin/api/2026-10/graphql.json
        headers: { X-Shopify-Access-Token: stand-in-credential }
        json: { variables: { first: 10, query: "title:mug", after: c1 } }
      json:
        data:
          products:
            nodes:
              [{ id: "gid://shopify/Product/1", title: Mug, variants: { nodes: [{ title: Blue, price: "9.90" }] } }]
            pageInfo: { hasNextPage: false, endCursor: c2 }
    expect: { data: { products: [{ title: Mug, variants: [{ title: Blue, price: "9.90" }] }] } }
  - name: an error inside a 200
    reply: { json: { errors: [{ message: Access denied for products field., extensions: { code: ACCESS_DENIED } }] } }
    expect: { error: service_error, contains: Access denied }
---
kind: rest_tool
name: shopify_update_product
description: Changes a Shopify product. What is not given stays as it is.
approval: writes
effect: destructive
parameters:
  type: object
  properties:
    id: { type: string, description: "gid://shopify/Product/..." }
    title: { type: string }
    description_html: { type: string }
    status: { type: string, enum: [ACTIVE, DRAFT, ARCHIVED] }
    tags: { type: array, items: { type: string }, description: Replaces all its tags. }
  required: [id]
fetch:
  connection: shopify
  method: POST
  url: /admin/api/{{ env_var('SHOPIFY_API_VERSION', '2026-10') }}/graphql.json
  json:
    query: >-
      mutation ($product: ProductUpdateInput!) { productUpdate(product: $product) {
      product { id title status } userErrors { field message } } }
    variables:
      product:
        {
          id: "{{ id }}",
          title: "{{ title }}",
          descriptionHtml: "{{ description_html }}",
          status: "{{ status }}",
          tags: "{{ tags }}",
        }
extract: { product: /data/productUpdate/product }
tests:
  - name: a new title
    args: { id: "gid://shopify/Product/1", title: Cup }
    reply:
      request: { json: { variables: { product: { id: "gid://shopify/Product/1", title: Cup } } } }
      json:
        {
          data:
            {
              productUpdate: { product: { id: "gid://shopify/Product/1", title: Cup, status: ACTIVE }, userErrors: [] },
            },
        }
    expect: { data: { product: { title: Cup } } }
  - name: a user error is a failure
    args: { id: "gid://shopify/Product/2", title: Cup }
    reply:
      {
        json:
          {
            data: { productUpdate: { product: null, userErrors: [{ field: [id], message: Product does not exist }] } },
          },
      }
    expect: { error: service_error, contains: does not exist }
---
kind: rest_tool
name: shopify_list_orders
description: Lists or searches the Shopify store's orders of the last 60 days, newest first, with up to 20 lines each.
approval: writes
effect: read
parameters:
  type: object
  properties:
    query: { type: string, description: "Shopify's search syntax, such as fulfillment_status:unfulfilled." }
    limit: { type: integer, minimum: 1, maximum: 25, default: 10 }
fetch:
  connection: shopify
  method: POST
  url: /admin/api/{{ env_var('SHOPIFY_API_VERSION', '2026-10') }}/graphql.json
  json:
    query: >-
      query ($first: Int!, $query: String, $after: String) {
      orders(first: $first, query: $query, after: $after, sortKey: CREATED_AT, reverse: true) {
      nodes { id name createdAt displayFinancialStatus displayFulfillmentStatus
      totalPriceSet { shopMoney { amount currencyCode } }
      lineItems(first: 20) { nodes { name quantity } pageInfo { hasNextPage } } }
      pageInfo { hasNextPage endCursor } } }
    variables: { first: "{{ limit }}", query: "{{ query }}" }
pagination:
  items_field: /data/orders/nodes
  token_field: /data/orders/pageInfo/endCursor
  has_more_field: /data/orders/pageInfo/hasNextPage
  token_param: /variables/after
  max_pages: 1
extract:
  orders:
    pointer: /items
    fields:
      id: /id
      name: /name
      created: /createdAt?
      payment: /displayFinancialStatus?
      fulfillment: /displayFulfillmentStatus?
      total: /totalPriceSet/shopMoney/amount?
      currency: /totalPriceSet/shopMoney/currencyCode?
      lines: /lineItems/nodes?
      has_more_lines:
        optional: true
        compute:
          - when: { op: equals, pointer: /lineItems/pageInfo/hasNextPage, value: true }
            then: true
tests:
  - name: says how to go on
    reply:
      json:
        data:
          orders:
            nodes:
              [
                {
                  id: "gid://shopify/Order/1",
                  name: "#1001",
                  totalPriceSet: { shopMoney: { amount: "19.80", currencyCode: EUR } },
                },
              ]
            pageInfo: { hasNextPage: true, endCursor: c2 }
    expect: { data: { orders: [{ name: "#1001", total: "19.80", currency: EUR }] }, contains: page_token "c2" }
---
kind: rest_tool
name: shopify_get_inventory
description: Gives the available stock of one Shopify inventory item at each location.
approval: writes
effect: read
parameters:
  type: object
  properties:
    inventory_item_id: { type: string, description: From shopify_list_products. }
  required: [inventory_item_id]
fetch:
  connection: shopify
  method: POST
  url: /admin/api/{{ env_var('SHOPIFY_API_VERSION', '2026-10') }}/graphql.json
  json:
    query: >-
      query ($id: ID!, $after: String) { inventoryItem(id: $id) { inventoryLevels(first: 50, after: $after) {
      nodes { location { id name } quantities(names: ["available"]) { quantity } } pageInfo { hasNextPage endCursor } } } }
    variables: { id: "{{ inventory_item_id }}" }
  # An unknown id gives null, which would pass for an item with no stock.
  fail_when: [{ pointer: /data, unless: /data/inventoryItem }]
pagination:
  items_field: /data/inventoryItem/inventoryLevels/nodes
  token_field: /data/inventoryItem/inventoryLevels/pageInfo/endCursor
  has_more_field: /data/inventoryItem/inventoryLevels/pageInfo/hasNextPage
  token_param: /variables/after
extract:
  levels:
    {
      pointer: /items,
      fields: { location_id: /location/id, location: /location/name, available: /quantities/0/quantity },
    }
tests:
  - name: by location
    args: { inventory_item_id: "gid://shopify/InventoryItem/1" }
    reply:
      json:
        data:
          inventoryItem:
            inventoryLevels:
              nodes: [{ location: { id: "gid://shopify/Location/1", name: Depot }, quantities: [{ quantity: 0 }] }]
              pageInfo: { hasNextPage: false, endCursor: c1 }
    expect: { data: { levels: [{ location: Depot, available: 0 }] } }
  - name: an unknown item is a failure
    args: { inventory_item_id: "gid://shopify/InventoryItem/2" }
    reply: { json: { data: { inventoryItem: null } } }
    expect: { error: service_error }
---
kind: rest_tool
name: shopify_adjust_inventory
description: Adds to or takes from the available stock of a Shopify inventory item at one location.
approval: writes
parameters:
  type: object
  properties:
    inventory_item_id: { type: string }
    location_id: { type: string, description: From shopify_get_inventory. }
    delta: { type: integer, description: Negative to take away. }
    expected: { type: integer, description: Change nothing unless the stock is now this. }
    reason: { type: string, enum: [correction, received, restock, damaged, shrinkage], default: correction }
  required: [inventory_item_id, location_id, delta]
fetch:
  connection: shopify
  method: POST
  url: /admin/api/{{ env_var('SHOPIFY_API_VERSION', '2026-10') }}/graphql.json
  # The key in the mutation makes a repeat harmless.
  retry_writes: true
  json:
    query: >-
      mutation ($input: InventoryAdjustQuantitiesInput!, $key: String!) {
      inventoryAdjustQuantities(input: $input) @idempotent(key: $key) {
      inventoryAdjustmentGroup { changes { name delta } } userErrors { field message } } }
    variables:
      key: "{{ idempotency_key }}"
      input:
        name: available
        reason: "{{ reason }}"
        changes:
          - inventoryItemId: "{{ inventory_item_id }}"
            locationId: "{{ location_id }}"
            delta: "{{ delta }}"
            # Shopify wants this key even where it is null.
            changeFromQuantity: "{{ expected if expected is defined else none }}"
extract:
  changes: { pointer: /data/inventoryAdjustQuantities/inventoryAdjustmentGroup/changes, fallback: [] }
tests:
  - name: opts out of the comparison with null
    args: { inventory_item_id: "gid://shopify/InventoryItem/1", location_id: "gid://shopify/Location/1", delta: -2 }
    reply:
      request: { json: { variables: { input: { changes: [{ delta: -2, changeFromQuantity: null }] } } } }
      json:
        data:
          {
            inventoryAdjustQuantities:
              { inventoryAdjustmentGroup: { changes: [{ name: available, delta: -2 }] }, userErrors: [] },
          }
    expect: { data: { changes: [{ name: available, delta: -2 }] } }
