-- The runs of lines that make up each content. A log that grew shares parts with its earlier self.
CREATE TABLE store.parts (
    content_id BIGINT NOT NULL,  -- The content.
    part_id BIGINT NOT NULL,  -- One of its parts.
    end_byte BIGINT NOT NULL,  -- Where the part ends in the file.
    status VARCHAR NOT NULL  -- ok, partial or rejected.
);
