kind: rest_tool
name: google_calendar_create_event
description: Creates an event in the user's Google Calendar, and invites its attendees.
approval: writes
parameters:
  type: object
  properties:
    summary: { type: string }
    start: { type: string, description: "2027-03-01T09:00:00+01:00, or 2027-03-01 for a whole day." }
    end: { type: string, description: "The same form. A whole-day event ends on the day after its last." }
    time_zone: { type: string, description: "Such as Europe/Paris. Needed for times with no offset." }
    description: { type: string }
    location: { type: string }
    attendees: { type: array, items: { type: string }, description: Email addresses. }
    send_updates: { type: string, enum: [all, externalOnly, none], default: all }
    calendar_id: { type: string, default: primary }
  required: [summary, start, end]
fetch:
  connection: google_calendar
  method: POST
  url: /calendar/v3/calendars/{{ calendar_id }}/events
  query: { sendUpdates: "{{ send_updates }}" }
  json:
    summary: "{{ summary }}"
    description: "{{ description }}"
    location: "{{ location }}"
    attendees: "{{ attendees | wrap('email') }}"
    start:
      { date: "{{ start if ':' not in start }}", dateTime: "{{ start if ':' in start }}", timeZone: "{{ time_zone }}" }
    end: { date: "{{ end if ':' not in end }}", dateTime: "{{ end if ':' in end }}", timeZone: "{{ time_zone }}" }
extract:
  id: /id
  start: { pointer: [/start/dateTime, /start/date], optional: true }
  end: { pointer: [/end/dateTime, /end/date], optional: true }
  link: /htmlLink?
tests:
  - name: a meeting with a guest
    args: { summary: Review, start: "2027-03-01T09:00:00Z", end: "2027-03-01T10:00:00Z", attendees: [ann@example.org] }
    reply:
      request:
        path: /calendar/v3/calendars/primary/events
        query: { sendUpdates: all }
        json: { start: { dateTime: "2027-03-01T09:00:00Z" }, attendees: [{ email: ann@example.org }] }
      json: { id: e1, htmlLink: "https://www.google.com/calendar/event?eid=e1" }
    expect: { data: { id: e1 } }
  - name: a whole day
    args: { summary: Away, start: "2027-03-01", end: "2027-03-02" }
    reply:
      request: { json: { start: { date: "2027-03-01" }, end: { date: "2027-03-02" } } }
      json: { id: e2, start: { date: "2027-03-01" } }
    expect: { data: { id: e2, start: "2027-03-01" } }
---
kind: rest_tool
name: google_calendar_list_events
description: Lists upcoming or past events of the user's Google Calendar, in order of time.
approval: writes
parameters:
  type: object
  properties:
    time_min: { type: string, description: "With an offset, as 2027-03-01T00:00:00Z. Default: now." }
    time_max: { type: string }
    query: { type: string, description: Words that the event has. }
    calendar_id: { type: string, default: primary }
fetch:
  connection: google_calendar
  url: /calendar/v3/calendars/{{ calendar_id }}/events
  query:
    timeMin: "{{ time_min or listing_start }}"
    timeMax: "{{ time_max }}"
    q: "{{ query }}"
    singleEvents: true
    orderBy: startTime
    maxResults: 25
# A page can be empty with more to come.
pagination: { items_field: /items, token_field: /nextPageToken, token_param: pageToken, max_items: 25 }
extract:
  events:
    pointer: /items
    fields:
      id: /id
      summary: /summary?
      start: { pointer: [/start/dateTime, /start/date] }
      end: { pointer: [/end/dateTime, /end/date] }
      location: /location?
      meet: /hangoutLink?
      attendees: { pointer: /attendees, collect_all: true, value: /email, optional: true }
tests:
  - name: goes on past an empty page
    args: { time_min: "2027-03-01T00:00:00+01:00" }
    reply:
      - request: { query: { timeMin: "2027-03-01T00:00:00+01:00", singleEvents: true, orderBy: startTime } }
        json: { items: [], nextPageToken: p2 }
      - request: { query: { pageToken: p2 } }
        json:
          { items: [{ id: e1, etag: x, summary: Away, start: { date: "2027-03-01" }, end: { date: "2027-03-02" } }] }
    expect: { data: { events: [{ id: e1, summary: Away, start: "2027-03-01", end: "2027-03-02" }] } }
---
kind: rest_tool
name: google_calendar_availability
description: Checks availability. Gives the times at which calendars are busy; all others in the range are free.
approval: writes
effect: read
parameters:
  type: object
  properties:
    time_min: { type: string, description: "With an offset, as 2027-03-01T00:00:00Z." }
    time_max: { type: string }
    calendars:
      { type: array, items: { type: string }, default: [primary], description: Calendar ids or email addresses. }
    time_zone: { type: string, description: "Of the result. Default: UTC." }
  required: [time_min, time_max]
fetch:
  connection: google_calendar
  method: POST
  url: /calendar/v3/freeBusy
  json:
    timeMin: "{{ time_min }}"
    timeMax: "{{ time_max }}"
    timeZone: "{{ time_zone }}"
    items: "{{ calendars | wrap('id') }}"
  # A calendar that cannot be read comes with an empty `busy`, which would pass for free.
  fail_when: [/calendars/*/errors]
extract: { calendars: /calendars }
tests:
  - name: gives the busy times
    args: { time_min: "2027-03-01T00:00:00Z", time_max: "2027-03-02T00:00:00Z" }
    reply:
      request: { json: { items: [{ id: primary }] } }
      json: { calendars: { primary: { busy: [{ start: "2027-03-01T09:00:00Z", end: "2027-03-01T10:00:00Z" }] } } }
    expect: { data: { calendars: { primary: { busy: [{ start: "2027-03-01T09:00:00Z" }] } } } }
  - name: does not call an unreadable calendar free
    args: { time_min: "2027-03-01T00:00:00Z", time_max: "2027-03-02T00:00:00Z", calendars: [primary, ann@example.org] }
    reply:
      json: { calendars: { primary: { busy: [] }, ann@example.org: { busy: [], errors: [{ reason: notFound }] } } }
    expect: { error: service_error, contains: [notFound, ann@example.org] }
