--
-- PostgreSQL database dump
--

\restrict 6DzF2TylzVbddpa6QFkh0wdXC2NDGKWjQyv5YGWLErfSPVbQ4SHwJoPLMgUDjw7

-- Dumped from database version 17.10
-- Dumped by pg_dump version 17.10

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: alembic_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    cursor bigint NOT NULL,
    id text NOT NULL,
    camera text NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    state text,
    clears text,
    direction text,
    label text,
    recording text,
    time_us bigint NOT NULL,
    recording_start_us bigint,
    details json NOT NULL,
    versions json NOT NULL
);


--
-- Name: events_cursor_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.events_cursor_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: events_cursor_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.events_cursor_seq OWNED BY public.events.cursor;


--
-- Name: positions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.positions (
    topic text NOT NULL,
    last_offset bigint NOT NULL,
    checksum bigint NOT NULL
);


--
-- Name: progress; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.progress (
    camera text NOT NULL,
    recording text NOT NULL,
    start_us bigint NOT NULL,
    time_us bigint NOT NULL,
    analysis text NOT NULL,
    tracker_state bytea NOT NULL,
    rules_state bytea NOT NULL
);


--
-- Name: events cursor; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ALTER COLUMN cursor SET DEFAULT nextval('public.events_cursor_seq'::regclass);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0002');


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 'fb0c1c73c9f8dc1bbb59e44125b979f5', 'belt', 'count', 'track-2', NULL, NULL, 'forward', 'lump', '9264be66f08da797', 1772344795560000, 1772344795000000, '{"track": 2, "box": [0.4373, 0.4146, 0.5983, 0.6858]}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (2, '80c42af88fadc8449866198c7edb9b8c', 'belt', 'size', 'track-1', NULL, NULL, NULL, 'lump', '9264be66f08da797', 1772344795800000, 1772344795000000, '{"track": 1, "box": [0.3769, 0.6492, 0.4818, 0.8273], "value": "large", "millimetres": 184}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (3, '50f21dd1a18c288bce708d67a45c11a6', 'belt', 'size', 'track-2', NULL, NULL, NULL, 'lump', '9264be66f08da797', 1772344795800000, 1772344795000000, '{"track": 2, "box": [0.5209, 0.415, 0.6761, 0.6825], "value": "large", "millimetres": 284}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (4, '11f986f3af2b6d4765141178538c7d3b', 'belt', 'count', 'track-1', NULL, NULL, 'forward', 'lump', '9264be66f08da797', 1772344796040000, 1772344795000000, '{"track": 1, "box": [0.4659, 0.6458, 0.5718, 0.8232]}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (5, '1320b591174f1da975ab2b9352d2e916', 'belt', 'size', 'track-3', NULL, NULL, NULL, 'lump', '9264be66f08da797', 1772344796120000, 1772344795000000, '{"track": 3, "box": [0.2798, 0.1498, 0.3993, 0.3784], "value": "large", "millimetres": 205}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (6, '8797b1555fe029985ace0fc1efb44c43', 'belt', 'count', 'track-3', NULL, NULL, 'forward', 'lump', '9264be66f08da797', 1772344796600000, 1772344795000000, '{"track": 3, "box": [0.4599, 0.1616, 0.5744, 0.385]}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (7, 'a5286b431c0df88a77a364ba677a8b65', 'belt', 'size', 'track-4', NULL, NULL, NULL, 'lump', '9264be66f08da797', 1772344797320000, 1772344795000000, '{"track": 4, "box": [0.7092, 0.4048, 0.8153, 0.6115], "value": "large", "millimetres": 213}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (8, 'b9b0d7ff00de2a7289884d93dfa82936', 'belt', 'speed_advice', '', NULL, NULL, NULL, NULL, '9264be66f08da797', 1772344798040000, 1772344795000000, '{"value": "high"}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (9, '01d2352fa0e02a17c86b9088dfdc693e', 'belt', 'retention', 'stall-1', 'raised', NULL, NULL, 'lump', '9264be66f08da797', 1772344798200000, 1772344795000000, '{"track": 1, "box": [0.6259, 0.6344, 0.7289, 0.8203]}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (10, '5d5aa5b4a643b519f49e5ce833915368', 'belt', 'retention', 'stall-2', 'raised', NULL, NULL, 'lump', '9264be66f08da797', 1772344798360000, 1772344795000000, '{"track": 4, "box": [0.7087, 0.4102, 0.8136, 0.6102]}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (11, 'f9f4cf7bc1e6d5724e56179ff4dea10e', 'belt', 'retention', 'stall-3', 'raised', NULL, NULL, 'lump', '9264be66f08da797', 1772344798520000, 1772344795000000, '{"track": 3, "box": [0.5323, 0.17, 0.6377, 0.3845]}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (12, '2941e573973f751d2c0adf4c4b49a413', 'belt', 'blockage', '', 'raised', NULL, NULL, NULL, '9264be66f08da797', 1772344798520000, 1772344795000000, '{"box": [0.5323, 0.17, 0.8136, 0.8203], "lumps": 3}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (13, 'dda8aa697e16a541583d1f184399ebbd', 'belt', 'speed_advice', '', NULL, NULL, NULL, NULL, '9264be66f08da797', 1772344799480000, 1772344795000000, '{"value": "low"}', '{"software": "0.1.0", "model": "dce2e6bbfcc8", "settings": "9bb3959315dc"}');
INSERT INTO public.events VALUES (14, '4e7d3f62bf96b80aaf840c0f2cbce10a', 'belt', 'acknowledged', 'retention', NULL, NULL, NULL, NULL, NULL, 1798777753919966, NULL, '{"alarm": "retention", "who": "Control room", "raised_us": 1772344798520000}', '{}');
INSERT INTO public.events VALUES (15, '34e9a77ee9b709a3f4236293d900c17d', 'belt', 'acknowledged', 'blockage', NULL, NULL, NULL, NULL, NULL, 1798777753936369, NULL, '{"alarm": "blockage", "who": "Control room", "raised_us": 1772344798520000}', '{}');


--
-- Data for Name: positions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.positions VALUES ('stored.events', 12, 1268942339);
INSERT INTO public.positions VALUES ('stored.actions', 1, 1350071923);


--
-- Data for Name: progress; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Name: events_cursor_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.events_cursor_seq', 15, true);


--
-- Name: alembic_version alembic_version_pkc; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (cursor);


--
-- Name: positions positions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.positions
    ADD CONSTRAINT positions_pkey PRIMARY KEY (topic);


--
-- Name: progress progress_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (camera, recording);


--
-- Name: events_camera_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_camera_time ON public.events USING btree (camera, time_us);


--
-- Name: events_clears; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX events_clears ON public.events USING btree (clears);


--
-- Name: events_id; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX events_id ON public.events USING btree (id);


--
-- Name: events_kind_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_kind_time ON public.events USING btree (kind, time_us, cursor);


--
-- Name: events_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_state ON public.events USING btree (state);


--
-- Name: events_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_time ON public.events USING btree (time_us, cursor);


--
-- Name: events_totals; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_totals ON public.events USING btree (kind, camera, time_us, direction, label);


--
-- PostgreSQL database dump complete
--

\unrestrict 6DzF2TylzVbddpa6QFkh0wdXC2NDGKWjQyv5YGWLErfSPVbQ4SHwJoPLMgUDjw7

