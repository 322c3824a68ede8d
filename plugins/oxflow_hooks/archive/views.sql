-- One row per line of a transcript: Claude Code's have a `message`, and Codex's a `payload`.
-- A line that is not JSON is left out.
CREATE VIEW records AS
SELECT
    parse_path(filename)[-3] AS author,
    parse_path(filename)[-2] AS month,
    parse_filename(filename, true) AS session_id,
    try_cast(json ->> 'timestamp' AS TIMESTAMP) AS timestamp,
    json ->> 'type' AS type,
    coalesce(json ->> 'gitBranch', json ->> '$.payload.git.branch') AS branch,
    coalesce(json ->> '$.message.model', json ->> '$.payload.model') AS model,
    CASE json ->> '$.payload.item.type'
        WHEN 'CommandExecution' THEN ['Bash']
        WHEN 'FileChange' THEN ['apply_patch']
        WHEN 'McpToolCall' THEN [json ->> '$.payload.item.tool']
        ELSE json ->> '$.message.content[*].name'
    END AS tools,
    -- What was said, thought, given to a tool or returned by one, without the JSON around it.
    array_to_string(
        [
            part ->> '$'
            FOR part IN flatten([
                json -> '$.message..content',
                json -> '$.message..text',
                json -> '$.message..thinking',
                json -> '$.message.content[*].input..*',
                json -> '$.payload..text',
                json -> '$.payload..message',
                json -> '$.payload.questions[*].*',
                json -> '$.payload.item.command[*]',
                json -> '$.payload..aggregated_output',
                json -> '$.payload..changes.*.*'
            ])
            IF json_type(part) = 'VARCHAR'
        ],
        chr(10)
    ) AS text,
    json AS record
FROM read_ndjson_objects(getvariable('files'), filename = true, ignore_errors = true, maximum_object_size = 67108864)
WHERE json IS NOT NULL;

-- One row per chat.
CREATE VIEW chats AS
SELECT
    author,
    month,
    session_id,
    min(timestamp) AS started,
    max(timestamp) AS ended,
    list_sort(list_distinct(list(nullif(branch, '')))) AS branches,
    count(*) AS records
FROM records
GROUP BY ALL;
